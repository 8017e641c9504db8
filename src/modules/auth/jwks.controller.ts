import { Controller, Get, Header } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { Public } from '../../common/decorators/access.decorator.js';
import { SessionTokensService } from './session-tokens.service.js';
import { JwksResponseDto } from './dto/jwks.dto.js';

@ApiTags('Credentials')
@Controller('.well-known/jwks.json')
export class JwksController {
  constructor(private readonly sessionTokens: SessionTokensService) {}

  @Get()
  @Public()
  @Header('cache-control', 'public, max-age=300')
  @ApiOperation({
    operationId: 'Jwks_read',
    summary: 'Read the public key that pods check session tokens against',
  })
  @ApiOkResponse({ type: JwksResponseDto })
  read(): JwksResponseDto {
    return { keys: [this.sessionTokens.publicJwk] };
  }
}
