import type { Messages } from './en.js';

export default {
  language: 'Idioma',
  estimatedWait: 'Espera estimada',
  position: 'Tu lugar en la fila',
  progress: 'Progreso',
  opensIn: 'Abre en',
  preview: 'Vista previa con datos de ejemplo. No estás en la fila.',
  states: {
    joining: ['Un momento', 'Estamos buscándote un lugar.'],
    countdown: [
      'Has llegado pronto',
      'Quienes estén aquí en la apertura recibirán un lugar al azar en la fila. Mantén esta página abierta; recargarla no da ventaja.',
    ],
    waiting: [
      'Estás en la fila',
      'Mantén esta página abierta. Te llevaremos al sitio cuando sea tu turno.',
    ],
    paused: [
      'La fila está en pausa',
      'Mantén esta página abierta para conservar tu lugar. La fila avanzará cuando se reanude el acceso.',
    ],
    admitted: ['Es tu turno', 'Te estamos llevando al sitio.'],
    refused: [
      'Hay mucha demanda',
      'Aún no tienes lugar. Mantén esta página abierta y seguiremos intentándolo.',
    ],
    outage: [
      'Reconectando',
      'Ahora no podemos conectar con la sala de espera. Mantén esta página abierta y seguiremos intentándolo.',
    ],
    cookiesBlocked: [
      'Se necesitan cookies',
      'Una cookie guarda tu lugar. Permite las cookies de este sitio y recarga la página.',
    ],
  },
} satisfies Messages;
