const COMMAND_LINE = '../../out/main/cli.js';

// The entry under the provisioned Node. ld.so has done its work by now, so the user's LD_*
// variables can come back as plain data.
Object.assign(process.env, JSON.parse(process.env.LINKSCOPE_WITHHELD_VARIABLES ?? '{}'));
delete process.env.LINKSCOPE_WITHHELD_VARIABLES;

// SIGKILL cannot be forwarded, but it closes the channel to the launcher.
process.on('disconnect', () => process.kill(process.pid, 'SIGHUP'));
process.channel?.unref();

require(COMMAND_LINE);
