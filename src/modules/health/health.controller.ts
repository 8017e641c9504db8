import { Controller, Get, Header } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { Public } from '../../common/decorators/access.decorator.js';
import { HealthResponseDto } from './dto/health.dto.js';
import { HealthService } from './health.service.js';

@ApiTags('Monitoring')
@Public()
@Controller()
export class HealthController {
  constructor(private readonly health: HealthService) {}

  @Get('healthz')
  @ApiOperation({ operationId: 'Health_alive', summary: 'Whether the process is alive' })
  @ApiOkResponse({ type: HealthResponseDto })
  @Header('cache-control', 'no-store')
  checkLiveness(): HealthResponseDto {
    return { status: 'ok' };
  }

  @Get('readyz')
  @ApiOperation({
    operationId: 'Health_ready',
    summary: 'Whether Redis and the database both respond',
  })
  @ApiOkResponse({ type: HealthResponseDto })
  @Header('cache-control', 'no-store')
  async checkReadiness(): Promise<HealthResponseDto> {
    await this.health.assertStoresAvailable();
    return { status: 'ok' };
  }
}
