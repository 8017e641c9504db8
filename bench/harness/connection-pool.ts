import { connect, type Socket } from 'node:net';
import Denque from 'denque';
import { isResponseComplete } from './load.js';

const CONNECTION_COUNT = 256;

interface Exchange {
  request: string;
  onResponse(response: string): void;
}

/** Sends raw requests as a proxy would: one at a time on each connection, and the rest wait. */
export class ConnectionPool implements Disposable {
  private readonly sockets: Socket[];
  private readonly idleSenders = new Denque<(exchange: Exchange) => void>();
  private readonly pendingExchanges = new Denque<Exchange>();

  constructor(url: string) {
    const port = Number(new URL(url).port);
    this.sockets = Array.from({ length: CONNECTION_COUNT }, () => this.openConnection(port));
  }

  /** `onResponse` is never called if the connection breaks. */
  sendRequest(request: string, onResponse: Exchange['onResponse']): void {
    const send = this.idleSenders.shift();
    if (send) send({ request, onResponse });
    else this.pendingExchanges.push({ request, onResponse });
  }

  [Symbol.dispose](): void {
    for (const socket of this.sockets) socket.destroy();
  }

  private openConnection(port: number): Socket {
    let response = '';
    let current: Exchange | undefined;
    const send = (exchange: Exchange): void => {
      current = exchange;
      socket.write(exchange.request, 'latin1');
    };
    const sendNext = (): void => {
      const exchange = this.pendingExchanges.shift();
      if (exchange) send(exchange);
      else this.idleSenders.push(send);
    };
    const buffer = Buffer.allocUnsafe(64 * 1024);
    function callback(byteCount: number): boolean {
      response += buffer.toString('latin1', 0, byteCount);
      if (!isResponseComplete(response)) return true;
      current?.onResponse(response);
      response = '';
      sendNext();
      return true;
    }
    const options = { port, host: '127.0.0.1', noDelay: true, onread: { buffer, callback } };
    const socket = connect(options, sendNext).on('error', () => undefined);
    return socket;
  }
}
