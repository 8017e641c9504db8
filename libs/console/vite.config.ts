import { gzipSync } from 'node:zlib';
import { defineConfig, type Plugin } from 'vite';

/**
 * Writes a `.gz` next to each script and style sheet, so that the server needs no runtime
 * compression.
 */
const precompress: Plugin = {
  name: 'precompress',
  async writeBundle({ dir }, bundle) {
    for (const name of Object.keys(bundle).filter((name) => /\.(js|css)$/.test(name))) {
      const path = `${dir}/${name}`;
      await this.fs.writeFile(`${path}.gz`, gzipSync(await this.fs.readFile(path)));
    }
  },
};

export default defineConfig({
  base: './',
  logLevel: 'warn',
  plugins: [precompress],
  build: {
    outDir: '../../dist/web',
    emptyOutDir: true,
    // The Content-Security-Policy allows no `data:` URL.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    license: { fileName: 'licenses.md' },
    rolldownOptions: {
      input: ['console.html', 'join.html', 'board.html', 'status.html', 'gate.html'],
    },
  },
});
