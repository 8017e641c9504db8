import { parseSetCookie } from 'cookie';
import type { Api, Reply } from './api.js';
import { createFleet } from './fleet.js';

/** A fleet with `seats` seats, and a workspace whose gate is on. */
export async function createGate(admin: Api, { gate = {}, settings = {}, seats = 1 } = {}) {
  const fleet = await createFleet(admin, {
    settings,
    pods: { site: { seats } },
    workspace: { gate: { title: 'Spring sale', ...gate } },
  });
  const gatePath = `/gate/${fleet.workspace.id}`;

  /** A client with its own cookies, which has loaded the waiting page. */
  async function createVisitor(headers: Record<string, string> = {}) {
    const cookies = new Map<string, string>();
    const getCookieHeader = () => [...cookies].map((pair) => pair.join('=')).join('; ');
    async function send(method: string, path: string): Promise<Reply> {
      const allHeaders = { ...headers, cookie: getCookieHeader() };
      const reply = await admin.as().send(method, gatePath + path, undefined, allHeaders);
      for (const header of [reply.headers['set-cookie'] ?? []].flat()) {
        const { name, value } = parseSetCookie(header);
        if (value) cookies.set(name, value);
        else cookies.delete(name);
      }
      return reply;
    }
    return {
      pageReply: await send('GET', '/'),
      getCookieHeader,
      getSessionCookie: () => cookies.get(`anteroom_session_${fleet.workspace.id}`)!,
      reload: () => send('GET', '/'),
      poll: () => send('POST', '/ticket'),
      verify: async () => (await send('GET', '/verify')).status,
    };
  }

  return { ...fleet, gatePath, createVisitor };
}
