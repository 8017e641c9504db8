// Accepts requests and never responds. It is a separate process, so that its TLS handshakes do not
// affect the latency measurement.
import { createServer } from 'node:https';
import { createTrustedIdentity } from '../../test/support/certificates.js';
import { listenOnLoopback } from './baseline-server.js';

listenOnLoopback(createServer(createTrustedIdentity(), () => undefined));
