name: fwkit
arch: ${ARCH}
version: ${VERSION}
section: admin
maintainer: The fwkit authors
license: MIT
description: |
  Inspect, diff, patch and flash Mellanox ConnectX-3 firmware
  fwkit changes both the INI text and the compiled settings of an image, and
  burns it through mstflint behind a safety gate.
recommends: [mstflint]
suggests: [git]
contents:
  - {src: dist/stage/fwkit, dst: /usr/bin/fwkit}
  - {src: dist/stage/man/*, dst: /usr/share/man/man1/}
  - {src: dist/stage/completions/fwkit.bash, dst: /usr/share/bash-completion/completions/fwkit}
  - {src: dist/stage/completions/fwkit.fish, dst: /usr/share/fish/vendor_completions.d/fwkit.fish}
  - {src: dist/stage/completions/_fwkit, dst: /usr/share/zsh/vendor-completions/_fwkit, packager: deb}
  - {src: dist/stage/completions/_fwkit, dst: /usr/share/zsh/site-functions/_fwkit, packager: rpm}
  - {src: dist/stage/docs, dst: /usr/share/doc/fwkit/docs, type: tree}
  - {src: README.md, dst: /usr/share/doc/fwkit/README.md}
  - {src: LICENSE, dst: /usr/share/doc/fwkit/copyright}
