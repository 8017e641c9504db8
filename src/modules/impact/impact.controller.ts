import { Controller, Get, Param } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { RequireScopes } from '../../common/decorators/access.decorator.js';
import { ParseIdPipe } from '../../common/pipes/parse-id.pipe.js';
import { ImpactResponseDto } from './dto/impact.dto.js';
import { ImpactService } from './impact.service.js';

@RequireScopes('operator')
@Controller('api/v1/admin')
export class ImpactController {
  constructor(private readonly impact: ImpactService) {}

  @Get('accounts/:id/impact')
  @ApiTags('Accounts')
  @ApiOperation({
    operationId: 'Accounts_impact',
    summary: 'Count what deleting an account would end',
  })
  @ApiOkResponse({ type: ImpactResponseDto })
  getAccountImpact(
    @Param('id', new ParseIdPipe('account')) id: string,
  ): Promise<ImpactResponseDto> {
    return this.impact.getAccountImpact(id);
  }

  @Get('workspaces/:id/impact')
  @ApiTags('Workspaces')
  @ApiOperation({
    operationId: 'Workspaces_impact',
    summary: 'Count what deleting or moving a workspace would end',
  })
  @ApiOkResponse({ type: ImpactResponseDto })
  getWorkspaceImpact(
    @Param('id', new ParseIdPipe('workspace')) id: string,
  ): Promise<ImpactResponseDto> {
    return this.impact.getWorkspaceImpact(id);
  }

  @Get('fleets/:id/impact')
  @ApiTags('Fleets')
  @ApiOperation({ operationId: 'Fleets_impact', summary: 'Count what deleting a fleet would end' })
  @ApiOkResponse({ type: ImpactResponseDto })
  getFleetImpact(@Param('id', new ParseIdPipe('fleet')) id: string): Promise<ImpactResponseDto> {
    return this.impact.getFleetImpact(id);
  }
}
