export default { config: `projects: providerProjects(['copilot'])` };
