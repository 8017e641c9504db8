import type { WaitingPageData } from '../../../src/modules/gate/dto/gate.dto.js';

export const pageData = JSON.parse(
  document.getElementById('page-data')?.textContent ?? '',
) as WaitingPageData;
