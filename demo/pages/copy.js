const response = document.getElementById('response');
const say = (text) => { document.getElementById('status').textContent = text; };
document.getElementById('copy').addEventListener('click', async () => {
  try {
    await navigator.clipboard.writeText(response.value);
    say('Copied. Now paste it in the chat.');
  } catch {
    response.select();
    say('Your browser blocked copying. Copy the selected text.');
  }
});
