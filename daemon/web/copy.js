document.getElementById('copy').addEventListener('click', async () => {
  const code = document.getElementById('code');
  getSelection().selectAllChildren(code);
  let copied = true;
  try {
    await navigator.clipboard.writeText(code.textContent);
  } catch {
    copied = document.execCommand('copy'); // The browsers inside chat apps often deny the clipboard API.
  }
  if (copied) getSelection().removeAllRanges();
  document.getElementById('status').textContent = copied
    ? 'Copied. Now go back to the chat and paste it.'
    : 'Your browser blocked copying. Copy the selected text, and paste it into the chat.';
});
