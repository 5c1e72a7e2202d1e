// Keeps a page current without reloading it, which would take the keyboard's focus away.
function update(shown, fresh) {
  if (shown.isEqualNode(fresh)) return;
  const before = [...shown.childNodes], after = [...fresh.childNodes];
  if (before.length === after.length && shown.cloneNode().isEqualNode(fresh.cloneNode())) {
    before.forEach((child, i) => update(child, after[i]));
  } else {
    shown.replaceWith(fresh);
  }
}

async function refresh() {
  const answer = await fetch(location.href, {signal: AbortSignal.timeout(10000)});
  if (answer.status === 401) return location.reload();
  const fresh = new DOMParser().parseFromString(await answer.text(), 'text/html').querySelector('main');
  const focused = document.activeElement, link = focused.getAttribute('href');
  update(document.querySelector('main'), fresh); // Throws on a proxy's error page.
  if (!focused.isConnected) {
    [...document.querySelectorAll('main a')].find(a => a.getAttribute('href') === link)?.focus({preventScroll: true});
  }
}

const stale = document.getElementById('stale');
(function wait() {
  setTimeout(async () => {
    stale.hidden = await refresh().then(() => true, () => false);
    wait();
  }, 1000 * stale.dataset.seconds);
})();
