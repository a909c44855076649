// Zod would otherwise try `eval`, which the content policy forbids and the browser reports.
Object.assign(globalThis, { __zod_globalConfig: { jitless: true } });
