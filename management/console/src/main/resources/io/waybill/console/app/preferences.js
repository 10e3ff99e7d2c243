// Choices that outlive the tab. A browser may forbid storage; a choice then lasts until the page is loaded again.

/** @param {string} name @returns {string | null} */
export function recall(name) {
  try {
    return localStorage.getItem(`waybill.${name}`);
  } catch {
    return null;
  }
}

/** @param {string} name @param {string} value */
export function remember(name, value) {
  try {
    localStorage.setItem(`waybill.${name}`, value);
  } catch (refusal) {
    console.info(`The browser does not keep the choice of ${name}`, refusal);
  }
}
