// A receiver in its own process that responds with the status in the path, such as `/204`.
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { createTrustedIdentity } from '../../test/support/certificates.js';

const server = createServer(createTrustedIdentity(), (request, response) => {
  request.resume().on('end', () => response.writeHead(Number(request.url?.slice(1))).end());
});
server.listen(0, '127.0.0.1', () => process.send?.((server.address() as AddressInfo).port));
