import type { Messages } from './en.js';

export default {
  language: '语言',
  estimatedWait: '预计等待',
  position: '您的排队位置',
  progress: '进度',
  opensIn: '距离开放',
  preview: '这是使用示例数据的预览，您并未排队。',
  states: {
    joining: ['请稍候', '正在为您安排位置。'],
    countdown: [
      '尚未开放',
      '开放时，所有在场访客将获得随机的排队位置。请保持本页面打开，刷新不会带来优势。',
    ],
    waiting: ['您正在排队', '请保持本页面打开。轮到您时将自动进入网站。'],
    paused: ['排队已暂停', '请保持本页面打开以保留位置。恢复放行后队伍将继续前进。'],
    admitted: ['轮到您了', '正在带您进入网站。'],
    refused: ['当前排队人数过多', '您还没有排上队。请保持本页面打开，我们会继续尝试。'],
    outage: ['正在重新连接', '暂时无法连接等候室。请保持本页面打开，我们会继续尝试。'],
    cookiesBlocked: [
      '需要启用 Cookie',
      '我们用 Cookie 保留您的位置。请允许本网站使用 Cookie，然后刷新页面。',
    ],
  },
} satisfies Messages;
