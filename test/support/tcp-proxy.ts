import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

/** A loopback TCP proxy between a server and one of its stores, which injects network faults. */
export async function startTcpProxy(storeUrl: string) {
  const target = new URL(storeUrl);
  const connections = new Set<{ downstream: Socket; upstream: Socket; isDead: boolean }>();
  let isDroppingTraffic = false;
  let shouldDropReply: (request: Buffer) => boolean = () => false;

  const server = createServer({ noDelay: true }, (downstream) => {
    const upstream = connect({ port: Number(target.port), host: '127.0.0.1', noDelay: true });
    const connection = { downstream, upstream, isDead: isDroppingTraffic };
    let isDroppingReply = false;
    connections.add(connection);
    downstream.on('data', (request) => {
      isDroppingReply ||= shouldDropReply(request);
      if (!connection.isDead) upstream.write(request);
    });
    upstream.on(
      'data',
      (reply) =>
        connection.isDead || (isDroppingReply ? downstream.destroy() : downstream.write(reply)),
    );
    upstream
      .on('error', () => undefined)
      .on('close', () => connection.isDead || downstream.destroy());
    downstream
      .on('error', () => undefined)
      .on('close', () => connections.delete(connection) && upstream.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const port = String((server.address() as AddressInfo).port);

  return {
    url: Object.assign(new URL(storeUrl), { port }).href,
    /** Forwards requests that match `predicate`, and closes the connection when the reply arrives. */
    dropReplies(predicate: typeof shouldDropReply = () => false) {
      shouldDropReply = predicate;
    },
    /** Discards all traffic without closing client sockets. Affected connections never recover. */
    dropTraffic() {
      isDroppingTraffic = true;
      for (const connection of connections) connection.isDead = true;
      // Simulates the store timing out the connection and releasing its locks.
      for (const { upstream } of connections) upstream.destroy();
    },
    /** Forwards traffic on new connections again. */
    restoreTraffic: () => void (isDroppingTraffic = false),
    async close() {
      for (const { downstream } of connections) downstream.destroy();
      await once(server.close(), 'close');
    },
  };
}

export type TcpProxy = Awaited<ReturnType<typeof startTcpProxy>>;
