import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import type { RouteOptions } from 'fastify';

/** Pass `prepare` to a server; `routes` then collects its routes as `METHOD /path/{name}`. */
export function collectRoutes({ without = ['HEAD', 'OPTIONS'], withNames = false } = {}) {
  const routes: string[] = [];
  function prepare(app: NestFastifyApplication) {
    const fastify = app.getHttpAdapter().getInstance();
    fastify.addHook('onRoute', ({ method, url }: RouteOptions) => {
      for (const name of [method].flat()) {
        const route = `${name} ${url.replace(/:(\w+)/g, withNames ? '{$1}' : '{}')}`;
        if (!without.includes(name) && !routes.includes(route)) routes.push(route);
      }
    });
  }
  return { routes, prepare };
}
