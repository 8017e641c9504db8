import type { Messages } from './en.js';

export default {
  language: 'Idioma',
  estimatedWait: 'Espera estimada',
  position: 'Seu lugar na fila',
  progress: 'Progresso',
  opensIn: 'Abre em',
  preview: 'Prévia com valores de exemplo. Você não está na fila.',
  states: {
    joining: ['Um momento', 'Estamos procurando um lugar para você.'],
    countdown: [
      'Você chegou cedo',
      'Quem estiver aqui na abertura recebe um lugar aleatório na fila. Mantenha esta página aberta; recarregar não dá vantagem.',
    ],
    waiting: [
      'Você está na fila',
      'Mantenha esta página aberta. Levaremos você ao site quando for a sua vez.',
    ],
    paused: [
      'A fila está pausada',
      'Mantenha esta página aberta para guardar seu lugar. A fila voltará a andar quando o acesso for retomado.',
    ],
    admitted: ['É a sua vez', 'Estamos levando você ao site.'],
    refused: [
      'A procura está muito alta',
      'Você ainda não tem um lugar. Mantenha esta página aberta e continuaremos tentando.',
    ],
    outage: [
      'Reconectando',
      'Não conseguimos acessar a sala de espera agora. Mantenha esta página aberta e continuaremos tentando.',
    ],
    cookiesBlocked: [
      'É preciso permitir cookies',
      'Um cookie guarda seu lugar. Permita os cookies deste site e recarregue a página.',
    ],
  },
} satisfies Messages;
