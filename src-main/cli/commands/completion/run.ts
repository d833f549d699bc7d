import { NO_GPU } from '../../../analysis/device/launch/default-target.ts';
import { distinct } from '../../../base/collections.ts';
import { KNOWN_GPUS } from '../../../facts/gpu-names.ts';
import { RULE_IDS } from '../../../rules/registry.ts';
import { outline, type CommandOutline } from '../../outline.ts';
import { printText } from '../../output.ts';
import { SCRIPTS } from './scripts.ts';

/** Values that are worth offering, though others are accepted too. */
const SUGGESTIONS: Record<string, readonly string[]> = {
  GPU: distinct([NO_GPU, ...KNOWN_GPUS.flatMap(({ name, arch }) => [name, arch])]).filter(
    (name) => !name.includes(' '),
  ),
  'RULE[:GLOB]': RULE_IDS,
};

function withSuggestions<Outlined extends CommandOutline>(command: Outlined): Outlined {
  const options = command.options.map((option) => ({
    ...option,
    choices: [...option.choices, ...(SUGGESTIONS[option.placeholder ?? ''] ?? [])],
  }));
  return { ...command, options };
}

export function run(shell: keyof typeof SCRIPTS): void {
  const all = withSuggestions(outline());
  const help = {
    name: 'help',
    usage: '[COMMAND]',
    description: 'display help for a command',
    options: [],
    choices: all.commands.map(({ name }) => name),
  };
  const lines = SCRIPTS[shell]({ ...all, commands: [...all.commands.map(withSuggestions), help] });
  printText(`${lines.join('\n')}\n`);
}
