import js from '@eslint/js';
import globals from 'globals';

export default [
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'prefer-const': 'error', 'no-var': 'error' } },
  { files: ['src/**'], languageOptions: { globals: globals.browser } },
  { files: ['src/pet.js'], languageOptions: { sourceType: 'script' } },
  // Tests run in Node, and hand some of their functions to the browser.
  { files: ['tests/**'], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
