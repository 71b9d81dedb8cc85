# Build bin/Pinning.dll first, as README.md says.
vary: coreclr
test_executables:
  pinning: bin/Pinning.dll
coreclrs:
  installed:
    exact_path: dotnet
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
      tlgb: 0.02
      lohar: 0
      pohar: 0
      sohsr: 1000-1000
      lohsr: 152400-152400
      pohsr: 1000-1000
      sohsi: 100
      lohsi: 0
      pohsi: 0
      sohpi: 50
      lohpi: 0
      sohfi: 0
      lohfi: 0
      pohfi: 0
      allocType: reference
      testKind: time
scores:
  speed:
    FirstToLastGCSeconds:
      weight: 1
    PauseDurationMSec_95P:
      weight: 1
