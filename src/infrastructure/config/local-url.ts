export function buildLocalUrl(host: string, port: number): string {
  if (host === '0.0.0.0' || host === '::') return buildLocalUrl('127.0.0.1', port);
  return `http://${host.includes(':') ? `[${host}]` : host}:${port}`;
}
