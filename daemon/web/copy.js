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
  const status = document.getElementById('status');
  status.textContent = copied ? status.dataset.copied : status.dataset.blocked;
});
