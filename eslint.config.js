import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

// Each folder imports only from those before it.
const layers = [
  'data',
  'language',
  'formats',
  'ontology',
  'store',
  'plugin',
  'actions',
  'graph',
  'runtime',
  'authoring',
];

const layerRules = layers.map((layer, index) => {
  const forbidden = [...layers.slice(index + 1), 'cli', 'studio', ...(layer === 'actions' ? [] : ['actions'])];
  const pattern = { regex: `^(\\.\\./)+(${forbidden.join('|')})/`, message: `${layer}/ may not depend on it.` };
  return { files: [`src/${layer}/**`], rules: { 'no-restricted-imports': ['error', { patterns: [pattern] }] } };
});

export default typescript.config(
  { ignores: ['dist', 'out', '**/*.grammar.js', '**/*.grammar.d.ts'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['**/*.ts', '**/*.tsx'],
    extends: [typescript.configs.strict],
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/consistent-type-imports': 'error',
    },
  },
  { files: ['test/**'], languageOptions: { globals: globals.mocha } },
  ...layerRules,
);
