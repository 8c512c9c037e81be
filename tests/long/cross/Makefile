# Builds the probe for POWER with the environment's Clang. Bazel can't, since its libraries for that
# CPU are Debian's and not the pinned ones. `./dev cross` runs this, with SYSROOT and OUT set.
TRIPLE := powerpc64le-linux-gnu

# The product's own flags. -ffp-contract=off is among them, and on these CPUs it matters.
COPTS := $(shell sed -n '/^COPTS = /,/^]/s/^ *"\(.*\)",$$/\1/p' tools/bazel/cc.bzl)
CLANG := clang++ --no-default-config --target=$(TRIPLE) --sysroot=$(SYSROOT) \
  --gcc-install-dir=$(wildcard $(SYSROOT)/usr/lib/gcc-cross/$(TRIPLE)/*)
COMPILE := $(CLANG) $(COPTS) -Werror -DNDEBUG -I. -Itests/long/cross/include -MMD -MP
LIBRARIES := $(wildcard $(addprefix $(SYSROOT)/usr/lib/$(TRIPLE)/lib,absl_*.a sodium.a utf8proc.a))

FOLDERS := distributions draws engine keys randen rng sampling session trivium
SOURCES := tests/long/cross/probe.cc core/engine/self_test.cc \
  $(filter-out %_test.cc %/session_engine.cc,$(wildcard $(FOLDERS:%=core/%/*.cc)))
OBJECTS := $(SOURCES:%.cc=$(OUT)/%.o)

$(OUT)/probe: $(OBJECTS)
	$(CLANG) -fuse-ld=lld -static $^ $(LIBRARIES) -o $@

# As in core/randen/BUILD.
$(OUT)/core/randen/kernel_power8.o: FLAGS := -mcpu=power8

# Library headers are most of each file's cost. A kernel has flags of its own, and needs none.
HEADERS := algorithm functional memory span vector absl/container/flat_hash_map.h \
  absl/log/check.h absl/status/statusor.h absl/strings/str_cat.h
FLAGS := -include-pch $(OUT)/headers.pch
$(OUT)/headers.pch: tools/bazel/cc.bzl tests/long/cross/Makefile
	@mkdir -p $(@D)
	$(COMPILE) $(addprefix -include ,$(HEADERS)) -fpch-instantiate-templates \
	  -c -x c++-header - -o $@ </dev/null

$(OUT)/%.o: %.cc $(OUT)/headers.pch
	@mkdir -p $(@D)
	@echo "compiling $< for $(TRIPLE)"
	$(COMPILE) $(FLAGS) -c $< -o $@

-include $(OBJECTS:.o=.d)
