import { type ArgumentMetadata, Injectable, ValidationPipe } from '@nestjs/common';
import { toBodyDto, toQueryDto, toValidationApiError } from '../dto/parse-dto.js';
import type { DtoClass } from '../dto/patch-type.js';
import type { JsonObject } from '../json-body.js';

/** The global pipe: validates each `@Body()` and `@Query()` parameter whose type is a DTO class. */
@Injectable()
export class DtoValidationPipe extends ValidationPipe {
  constructor() {
    super({
      transform: true,
      exceptionFactory: toValidationApiError,
      // `transform` instantiates the DTO; `toBodyDto` says why class-transformer must not.
      transformerPackage: {
        plainToInstance: (_dtoClass, dto) => dto as never,
        classToPlain: (dto) => dto as object,
      },
    });
  }

  override async transform(value: unknown, metadata: ArgumentMetadata): Promise<unknown> {
    if (!this.toValidate(metadata)) return value;
    const toDto = metadata.type === 'query' ? toQueryDto : toBodyDto;
    return super.transform(toDto(metadata.metatype as DtoClass, value as JsonObject), metadata);
  }

  /** Only declared fields reach a DTO, and keys such as `__proto__` inside metadata are data. */
  protected override stripProtoKeys(): void {}
}
