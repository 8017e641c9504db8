import { type Api, expectSuccess, type Json } from './api.js';

/** Follows `next_cursor` to the end of a list. `path` must have a query string. */
export async function listAllPages(api: Api, path: string) {
  const items: Json[] = [];
  for (let cursor = ''; cursor !== null;) {
    const page = await expectSuccess(api.get(`${path}&cursor=${cursor}`));
    items.push(...page.data);
    cursor = page.next_cursor;
  }
  return items;
}
