import { Controller, Get, Header } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiProduces, ApiTags } from '@nestjs/swagger';
import { collectDefaultMetrics, prometheusContentType } from 'prom-client';
import { RequireScopes } from '../../common/decorators/access.decorator.js';
import { MetricsRegistry } from '../../infrastructure/metrics/metrics.registry.js';

@ApiTags('Monitoring')
@Controller()
export class MetricsController {
  constructor(private readonly metrics: MetricsRegistry) {
    // At its default of 10 ms, the event loop's monitor keeps an idle server awake.
    collectDefaultMetrics({ register: metrics, eventLoopMonitoringPrecision: 200 });
  }

  @Get('metrics')
  @RequireScopes('operator', 'metrics:read')
  @ApiOperation({ operationId: 'Metrics_read', summary: "This node's metrics, for Prometheus" })
  @ApiProduces('text/plain')
  @ApiOkResponse({ type: String })
  @Header('content-type', prometheusContentType)
  read(): Promise<string> {
    return this.metrics.metrics();
  }
}
