import type { Type } from '@nestjs/common';
import { PartialType } from '@nestjs/swagger';

/** The fields that a PATCH sent. A field sent as null has its default, or null if it has none. */
export type PatchDto<T> = {
  [K in keyof T]?: undefined extends T[K] ? NonNullable<T[K]> | null : T[K];
};

/** A DTO class. One that extends `PatchType(X)` has X as `patchOf`. */
export type DtoClass<T extends object = object> = Type<T> & { patchOf?: Type<object> };

/** The base of an update DTO: any field may be omitted, but a required one cannot be null. */
export function PatchType<T extends object>(createDto: Type<T>): DtoClass<PatchDto<T>> {
  const partialDto = PartialType(createDto, { skipNullProperties: false });
  return Object.assign(partialDto as Type<PatchDto<T>>, { patchOf: createDto });
}
