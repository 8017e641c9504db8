import type { ServerResponse } from 'node:http';

/** Writes server-sent events to one client. Constructing it sets the status and the headers. */
export class SseWriter {
  /** A client with `maxBufferedBytes` unsent has stopped reading, and is disconnected. */
  constructor(
    private readonly response: ServerResponse,
    private readonly maxBufferedBytes = response.writableHighWaterMark,
  ) {
    response.writeHead(200, {
      'content-type': 'text/event-stream',
      // `no-transform` keeps a compressing proxy from buffering the events.
      'cache-control': 'no-store, no-transform',
      'x-accel-buffering': 'no',
    });
    if (response.req.method === 'HEAD') response.end();
  }

  /** Sends `data` as the JSON of one event. */
  send(data: object): void {
    this.write(`data: ${JSON.stringify(data)}\n\n`);
  }

  /** Sends an empty comment, so that proxies do not close an idle connection. */
  sendKeepAlive(): void {
    this.write(':\n\n');
  }

  /** Ends the response once the buffered events are sent. */
  end(): void {
    this.response.end();
  }

  /** Closes the connection at once, and discards the buffered events. */
  destroy(): void {
    this.response.destroy();
  }

  private write(text: string): void {
    if (this.response.writableEnded) return;
    this.response.write(text);
    if (this.response.writableLength >= this.maxBufferedBytes) this.destroy();
  }
}
