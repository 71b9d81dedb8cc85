# See README.md for building Pinning.dll, and change exact_path if dotnet is elsewhere.
vary: coreclr
test_executables:
  pinning: Pinning.dll
coreclrs:
  installed:
    exact_path: /usr/bin/dotnet
options:
  default_iteration_count: 20
  default_min_seconds: 0
  default_max_seconds: 300
  collect: thread_times
common_config:
  complus_gcserver: false
  complus_gcconcurrent: false
  complus_gcgen0size: 4194304
benchmarks:
  small_pinning:
    arguments:
      tc: 1
      tagb: 0.4
      tlgb: 0.01
      sohsr: 1000-1000
      sohsi: 50
      sohpi: 50
      allocType: reference
      testKind: time
scores:
  speed:
    FirstToLastGCSeconds:
      weight: 1
    PauseDurationMSec_95P:
      weight: 1
