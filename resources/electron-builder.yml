appId: linkscope
productName: linkscope
directories:
  output: dist
  buildResources: resources
files:
  - out
  - resources/icon.png
# Worker threads load their modules from real files.
asar: false
# better-sqlite3 ships Node-API binaries, which Electron loads as they are.
npmRebuild: false
electronLanguages: [en-US]
linux:
  target: [AppImage, tar.gz]
  category: Development
  icon: resources/icon.png
  synopsis: Link inspector
  mimeTypes: [application/x-sharedlib]
  extraFiles:
    - { from: resources/linkscope.desktop, to: linkscope.desktop }
