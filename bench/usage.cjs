const { writeSync } = require('node:fs');

process.on('exit', () => {
  const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage();
  writeSync(2, `\nusage ${maxRSS} ${userCPUTime + systemCPUTime}\n`);
});
