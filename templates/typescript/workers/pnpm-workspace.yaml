# Wrangler's programs come in packages of their own, so these need no install script.
allowBuilds:
  esbuild: false
  workerd: false
