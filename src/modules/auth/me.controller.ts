import { Controller, Get } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { RequireAuthentication } from '../../common/decorators/access.decorator.js';
import { type Principal, CurrentPrincipal } from './principal.js';
import { PrincipalResponseDto, toPrincipalResponse } from './dto/principal.dto.js';
import { PrincipalsService } from './principals.service.js';

@ApiTags('Credentials')
@Controller('api/v1/me')
export class MeController {
  constructor(private readonly principals: PrincipalsService) {}

  @Get()
  @RequireAuthentication()
  @ApiOperation({
    operationId: 'Me_read',
    summary: "Read a credential's kind, scopes and workspaces",
  })
  @ApiOkResponse({ type: PrincipalResponseDto })
  async read(@CurrentPrincipal() principal: Principal): Promise<PrincipalResponseDto> {
    return toPrincipalResponse(principal, await this.principals.listWorkspaces(principal));
  }
}
