name: kit
config-version: 2
