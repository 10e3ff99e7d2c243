// The theme switch: the system's choice, then light, then dark.
import { icon } from '../parts/icon.js';
import { render, shell } from './dom.js';
import { recall, remember } from './preferences.js';

const THEMES = ['system', 'light', 'dark'];
const LABELS = ['System', 'Light', 'Dark'];

export function startThemeSwitch() {
  const button = shell('theme');
  let index = Math.max(0, THEMES.indexOf(recall('theme') ?? ''));
  const apply = () => {
    document.documentElement.dataset.theme = THEMES[index];
    button.ariaLabel = button.title = `Theme: ${LABELS[index]}`;
    render(button, [icon(THEMES[index]), LABELS[index]]);
  };
  button.onclick = () => {
    index = (index + 1) % THEMES.length;
    remember('theme', THEMES[index]);
    apply();
  };
  apply();
}
