import { isIP } from 'node:net';
import { checkServerIdentity, type ConnectionOptions } from 'node:tls';
import { Cluster, Redis as Standalone, type RedisOptions } from 'ioredis';
import type { RedisAddress } from '../config/config.js';

export type Connection = Standalone | Cluster;

const retryStrategy = (attempt: number): number => Math.min(attempt * 50, 500);

export function createConnection(address: RedisAddress, options: RedisOptions): Connection {
  if ('socketPath' in address) {
    return new Standalone({ path: address.socketPath, retryStrategy, ...options });
  }
  return 'url' in address
    ? connectToServer(address.url, options)
    : connectToCluster(address.clusterUrls, options);
}

/** An object whose identity changes when the connection's subscriptions move to a new socket. */
export function getSubscriptionSocket(connection: Connection): unknown {
  if (connection instanceof Standalone) return connection.stream;
  // A cluster client moves them to another node without an event, so this reads a private field.
  return (connection['subscriber'] as { getInstance(): unknown }).getInstance();
}

function connectToServer(url: string, options: RedisOptions): Standalone {
  const { protocol, hostname } = new URL(url);
  return new Standalone(url, {
    retryStrategy,
    // A demoted master keeps its connections, while its DNS name moves to the new master.
    reconnectOnError: ({ message }) => message.includes('READONLY'),
    ...(protocol === 'rediss:' && { tls: buildTlsOptions(hostname) }),
    ...options,
  });
}

function connectToCluster(urls: string[], options: RedisOptions): Cluster {
  // ioredis applies a URL's password and TLS to that seed alone, not to the nodes it discovers.
  const { username, password, protocol, hostname: seedHost } = new URL(urls[0] ?? '');
  const { enableOfflineQueue = true, ...nodeOptions } = options;
  const cluster = new Cluster(urls, {
    clusterRetryStrategy: retryStrategy,
    enableOfflineQueue,
    // Each retry on an unreachable master takes 100 ms, which `commandTimeout` does not cover.
    ...(!enableOfflineQueue && { maxRedirections: 4 }),
    // Host names stay unresolved, because TLS certificates are verified against them.
    dnsLookup: (hostname, done) => done(null, hostname),
    redisOptions: {
      username: decodeURIComponent(username),
      password: decodeURIComponent(password),
      tls: protocol === 'rediss:' ? {} : undefined,
      ...nodeOptions,
    },
  });
  // A node is announced before it connects, and copies of its connection inherit its options.
  return cluster.on('+node', ({ options: node }: Standalone) => {
    node.tls &&= buildTlsOptions(node.host ?? seedHost, seedHost);
  });
}

/**
 * Hosting providers route by SNI, which Node sends only if `servername` is set. A cluster may
 * announce a node by its IP address, with a certificate for either that or `seedHost`.
 */
function buildTlsOptions(host: string, seedHost = host): ConnectionOptions {
  const servername = [host, seedHost].find((name) => !isIP(name.replace(/^\[|\]$/g, '')));
  if (!servername) return {};
  return {
    servername,
    checkServerIdentity: (_name, certificate) =>
      checkServerIdentity(host, certificate) && checkServerIdentity(servername, certificate),
  };
}
