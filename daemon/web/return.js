const element = (id) => document.getElementById(id);

// The first of the browser's languages that the page has. English is in place already.
const base = (tag) => tag.toLowerCase().split('-')[0];
const versions = [document.documentElement, ...document.querySelectorAll('template')];
const version = navigator.languages.map((tag) => versions.find((v) => base(v.lang) === base(tag))).find(Boolean);
if (version?.content) {
  document.documentElement.lang = version.lang;
  document.title = version.title;
  document.querySelector('main').replaceChildren(version.content);
}

function readAddress() {
  // Some issuers leave a code's "+" unescaped. Only in the description does it stand for a space.
  const query = new URLSearchParams(location.search.replace(/\+/g, '%2B'));
  if (!query.get('code') && !query.get('error')) return null;
  const field = (name) => query.get(name) ?? undefined;
  return {
    code: field('code'),
    error: field('error'),
    error_description: new URLSearchParams(location.search).get('error_description')?.slice(0, 300),
    state: field('state'),
    iss: field('iss'),
    redirect_uri: location.origin + location.pathname,
  };
}

// The tab's history entry holds the response instead of its address, so that a reload loses nothing.
const response = readAddress() ?? history.state;
history.replaceState(response, '', location.pathname);

element(!response ? 'empty' : response.error ? 'failed' : 'approved').hidden = false;
if (response) {
  element('response').hidden = false;
  element('code').textContent = JSON.stringify(response);
  element('said').textContent = response.error_description ?? '';
  element('issuer').hidden = !response.error_description;
  element('warning').hidden = Boolean(response.error);
}
