import { type Catalogues, type Locale, useLocale } from '../shared/i18n/locale.js';
import type english from './messages/en.js';

export type Messages = typeof english;

export const CATALOGUES: Catalogues<Messages> = import.meta.glob<{ default: Messages }>(
  './messages/*.ts',
);

export function useWalkInLocale(): Locale<Messages> {
  return useLocale<Messages>();
}
