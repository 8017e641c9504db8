// The latency baseline: each request triggers one HTTPS POST, and nothing is stored.
import { createEventBody, postSigned, serveRequests } from './baseline-server.js';

serveRequests((query) =>
  postSigned(query.get('url') as string, createEventBody('queue.claimable')),
);
