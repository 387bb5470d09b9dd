observer: [with] # or without; a variant from the command line is text, so false would count as true
c_compiler: [gcc]
c_compiler_version: ["13"]
c_stdlib: [sysroot]
c_stdlib_version: ["2.17"]
