// The address after the # holds all that a page shows, so every view can be bookmarked or sent to a colleague.

/** @typedef {{section: string, params: Record<string, string>}} Route */
/** @typedef {Record<string, string | number | false | null | undefined>} Params */

/** @returns {Route} */
export function currentRoute() {
  const [, section, query] = /** @type {string[]} */ (location.hash.match(/^#?\/?([^?]*)\??(.*)$/));
  return { section, params: Object.fromEntries(new URLSearchParams(query)) };
}

/** @param {Params} params those without a value are left out */
export function queryString(params) {
  const given = Object.entries(params).filter(([, value]) => value || value === 0);
  return given.length ? `?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}` : '';
}

/** @param {string} section @param {Params} [params] */
export function href(section, params = {}) {
  return `#/${section}${queryString(params)}`;
}

/**
 * The present address with some parameters changed.
 * @param {Params} changes
 */
export function hrefWith(changes) {
  const { section, params } = currentRoute();
  return href(section, { ...params, ...changes });
}

/**
 * Changes parameters without adding a step to the browser's history.
 * @param {Params} changes
 */
export function amend(changes) {
  location.replace(hrefWith(changes));
}
