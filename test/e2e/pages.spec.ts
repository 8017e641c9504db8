import { gzipSync } from 'node:zlib';
import { beforeAll, expect, test } from '@jest/globals';
import { Config } from '../../src/infrastructure/config/config.js';
import { useTestApp } from '../support/test-app.js';
import { createTenant } from '../support/tenants.js';
import { createQueue } from '../support/walk-in.js';

const testApp = useTestApp();
const { anonymous } = testApp;

let pages: Record<'console' | 'join' | 'board' | 'status', string>;
let unlistedId: string;
beforeAll(async () => {
  const { secret } = await createTenant(testApp.admin);
  const queue = await createQueue(secret, { self_join: true });
  const status = new URL((await queue.join()).status_url).pathname;
  pages = { console: '/console', join: `/q/${queue.id}`, board: `/q/${queue.id}/board`, status };
  unlistedId = (await createQueue(secret)).id;
});

async function listAssetUrls(path: string) {
  const { text } = await anonymous.get(path);
  return [...text.matchAll(/(?:src|href)="(.*?)"/g)].map(([, url]) => url!);
}

test('the root redirects to the console', async () => {
  expect(await anonymous.get('/')).toMatchObject({
    status: 302,
    headers: { location: '/console' },
  });
});

test('every page is public, forbids inline code, and sends no referrer', async () => {
  for (const [name, path] of Object.entries(pages)) {
    const { status, headers } = await anonymous.get(path);
    const policy = String(headers['content-security-policy']);
    expect([name, status]).toEqual([name, 200]);
    expect(headers).toMatchObject({
      'referrer-policy': 'no-referrer',
      'cache-control': 'no-store',
    });
    expect(policy).toContain("default-src 'none'");
    expect(policy).not.toMatch(/unsafe|\*|https?:|data:/);
    expect([name, policy.includes("frame-ancestors 'none'")]).toEqual([name, name !== 'board']);
  }
});

test('a page loads only hashed assets of this server, which may be cached indefinitely', async () => {
  const urls = (await Promise.all(Object.values(pages).map(listAssetUrls))).flat();
  expect(urls.length).toBeGreaterThan(8);
  for (const url of new Set(urls)) {
    const { status, headers } = await anonymous.get(url, { 'accept-encoding': 'gzip' });
    expect(url).toMatch(/^\/assets\/[\w-]+-[\w-]{8}\.\w+$/);
    expect([url, status, headers['cache-control']]).toEqual([
      url,
      200,
      'public, max-age=31536000, immutable',
    ]);
    if (!url.endsWith('.svg')) expect(headers['content-encoding']).toBe('gzip');
  }
});

test('a public page, its assets and two catalogues total under 25 KiB', async () => {
  const fetchTexts = (urls: string[]) =>
    Promise.all(urls.map(async (url) => (await anonymous.get(url)).text));
  for (const path of [pages.join, pages.board, pages.status]) {
    const texts = await fetchTexts([path, ...(await listAssetUrls(path))]);
    // A board loads the queue's language for speech, besides its own. These two are the largest.
    const catalogueNames = [...new Set(texts.join().match(/\b(ar|de)-[\w-]{8}\.js/g))];
    expect(catalogueNames).toHaveLength(2);
    texts.push(...(await fetchTexts(catalogueNames.map((name) => `/assets/${name}`))));
    expect(texts.reduce((sum, text) => sum + gzipSync(text).length, 0)).toBeLessThan(25 * 1024);
  }
});

test('a link to an unknown resource returns an HTML 404', async () => {
  const paths = ['/q/q_none', '/q/%00/board', `/q/${unlistedId}`, `${pages.status}0`];
  for (const path of paths) {
    const { status, headers } = await anonymous.get(path);
    expect([path, status, headers['content-type']]).toEqual([
      path,
      404,
      'text/html; charset=utf-8',
    ]);
  }
  expect((await anonymous.get(`/q/${unlistedId}/board`)).status).toBe(200);
});

test('what is not an asset is rejected, and never a 500', async () => {
  for (const name of ['', 'none.js', '..%2fconsole.html', '%00']) {
    expect([400, 404]).toContain((await anonymous.get(`/assets/${name}`)).status);
  }
});

test('behind a proxy that adds a path, pages name their assets by it', async () => {
  const setPublicUrl = (url: string) => {
    for (const { app } of testApp.nodes) app.get(Config).publicUrl = url;
  };
  setPublicUrl(`${testApp.server.url}/line`);
  const [urls, home] = [await listAssetUrls(pages.board), await anonymous.get('/')];
  setPublicUrl(testApp.server.url);

  expect(new Set(urls.map((url) => url.replace(/[^/]+$/, '')))).toEqual(new Set(['/line/assets/']));
  expect(home.headers.location).toBe('/line/console');
});
