import js from '@eslint/js';
import { createTypeScriptImportResolver } from 'eslint-import-resolver-typescript';
import { importX } from 'eslint-plugin-import-x';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';
import { directoryBoundaries, luaParser } from './scripts/lint/directory-boundaries.js';

export default defineConfig(
  { ignores: ['**/dist', '.anteroom'] },
  js.configs.recommended,
  ts.configs.strict,
  {
    plugins: { 'import-x': importX },
    settings: {
      'import-x/extensions': ['.ts', '.tsx', '.js'],
      'import-x/resolver-next': [createTypeScriptImportResolver()],
    },
    rules: {
      'no-undef': 'off',
      'import-x/no-cycle': ['error', { ignoreExternal: true }],
      '@typescript-eslint/no-extraneous-class': ['error', { allowWithDecorator: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
    },
  },
  {
    files: ['{src,bench,libs}/**/*.{ts,tsx}'],
    ignores: ['**/*.spec.ts', '**/vite.config.ts'],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-floating-promises': 'error',
      '@typescript-eslint/no-misused-promises': 'error',
      '@typescript-eslint/no-unsafe-argument': 'error',
      '@typescript-eslint/no-unsafe-assignment': 'error',
      '@typescript-eslint/no-unsafe-member-access': 'error',
      '@typescript-eslint/no-unsafe-return': 'error',
    },
  },
  {
    files: ['{src,bench,libs}/**/*.{ts,tsx,js,lua}'],
    ignores: ['**/*.spec.ts'],
    plugins: { anteroom: { rules: { 'directory-boundaries': directoryBoundaries } } },
    rules: { 'anteroom/directory-boundaries': 'error' },
  },
  { files: ['src/**/*.lua'], languageOptions: { parser: luaParser } },
  {
    files: ['test/**', '**/*.spec.ts'],
    rules: { '@typescript-eslint/no-non-null-assertion': 'off' },
  },
);
