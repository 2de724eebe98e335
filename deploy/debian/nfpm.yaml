# `make dist` runs this in the directory of an archive's contents.
name: genesisguard
arch: ${ARCH}
version: ${VERSION}
section: admin
maintainer: The GenesisGuard project
homepage: https://github.com/genesisguard/genesisguard
description: |-
  Guard between AI agents and the operating system
  It verifies signed authority, matches each command against the operator's
  rules, holds grave ones for a person, lends secrets that the agent never
  sees, and signs what ran.
depends: [acl, systemd | systemd-sysusers]
recommends: [git]
umask: 0o022
contents:
  - {src: genesisguard, dst: /usr/bin/genesisguard}
  - {src: systemd/genesisguard.*, dst: /usr/lib/systemd/system/}
  - {src: systemd/sysusers.conf, dst: /usr/lib/sysusers.d/genesisguard.conf}
  - {src: systemd/as-root.conf, dst: /usr/share/genesisguard/as-root.conf}
  - {src: examples/*, dst: /usr/share/genesisguard/examples/}
  - {src: docs/*, dst: /usr/share/doc/genesisguard/}
  - {src: man/*, dst: /usr/share/man/man1/}
  - {src: completions/bash, dst: /usr/share/bash-completion/completions/genesisguard}
  - {src: completions/zsh, dst: /usr/share/zsh/vendor-completions/_genesisguard}
  - {src: completions/fish, dst: /usr/share/fish/vendor_completions.d/genesisguard.fish}
scripts:
  postinstall: ../debian/postinst
  preremove: ../debian/prerm
  postremove: ../debian/postrm
