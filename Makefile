# What these targets make goes in _build/, but for check-all's R, in $(ENV), and
# Wine's files, in ~/.wine-rosebud.
BUILD := _build
ENV ?= $(if $(filter 0,$(shell id -u)),/opt,$(HOME)/.cache)/rosebud-env
TARBALL := rosebud_$(shell sed -n 's/^Version: //p' DESCRIPTION).tar.gz
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
NEED := Rscript tools/install-missing.R
IN_ENV := micromamba run -p $(ENV)
CHECK_FLAGS ?=
SANITIZE_ROUNDS ?= 1000
PLATFORM_ROUNDS ?= 10
# For `make arithmetic`: the test files that pin numbers. A dot means all.
TESTS ?= ^(pins|predict|reproducibility|result-format|saved)$$

CORE := $(shell find src/core -name '*.cpp')
CORE_HEADERS := $(shell find src/core -name '*.h')
STRESS := $(CORE) $(wildcard tools/stress/*.cpp)
OUR_CPP := $(filter-out src/RcppExports.cpp,$(wildcard src/*.cpp)) $(CORE)
OUR_TEXT := $(OUR_CPP) $(CORE_HEADERS) $(wildcard src/*.h tools/stress/* tools/trace/* inst/c/*)
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Werror
# The quickest build in which gcc fuses multiply-adds, as it does at -O2.
FUSING := -O1 -fexpensive-optimizations

# Each asks R on its first use, and then holds the answer.
include_of = -isystem $(shell Rscript -e 'cat($(1))')
headers_of = $(call include_of,system.file("include", package = "$(1)"))
EIGEN = $(eval EIGEN := $(call headers_of,RcppEigen))$(EIGEN)
RCPP = $(eval RCPP := $(call headers_of,Rcpp) \
  $(call include_of,R.home("include")))$(RCPP)

.PHONY: demo check check-all install bench document fresh lint layers tidy \
  vectors sanitize platforms arithmetic clean

QUIETLY = MAKEFLAGS=-j$(JOBS) R_MAKEVARS_SITE=$(CURDIR)/tools/Makevars.site \
  tools/quietly.sh $(BUILD)/install.log

demo: ALSO_NEEDED = modeldata ggplot2
demo: install
	@Rscript tools/demo.R $(BUILD)/comparison.png

# Asking for all the packages at once lets the most be built side by side.
install:
	@echo "Installing on $(JOBS) cores. The log is in $(BUILD)/install.log."
	@rm -f $(BUILD)/install.log
	@$(QUIETLY) $(NEED) Imports LinkingTo $(ALSO_NEEDED)
	@$(QUIETLY) R CMD INSTALL --preclean .

bench: install
	$(NEED) callr ModelMetrics ROSE rpart themis
	Rscript inst/bench/speed.R

# Checks --------------------------------------------------------------------

# A copy of the sources in the target's own folder, so that targets can run side
# by side.
define copy_sources
rm -rf $(BUILD)/$@ && mkdir -p $(BUILD)/$@/rosebud
tar -cf - --exclude=$(BUILD) --exclude=.git --exclude='*.o' --exclude='*.so' . \
  | tar -xf - -C $(BUILD)/$@/rosebud
endef

# Debug symbols are stripped, or they alone would draw a note on size.
IN_COPY = cd $(BUILD)/$@ && export MAKEFLAGS=-j$(JOBS) NOT_CRAN=true \
  _R_SHLIB_STRIP_=true R_STRIP_SHARED_LIB="strip -S" &&
CHECK = R CMD check --no-manual $(CHECK_FLAGS)
CHECKED = $(BUILD)/$@/rosebud.Rcheck

define report_check
@grep '^\[ FAIL' $(CHECKED)/tests/testthat.Rout | tail -n 1
@! grep '^Status:.*WARNING' $(CHECKED)/00check.log
endef

# Needs only R, a compiler and make. Tests of other packages run if those happen
# to be installed.
check:
	$(NEED) Imports LinkingTo Config/Needs/check
	$(copy_sources)
	$(IN_COPY) R CMD build --no-build-vignettes rosebud
	$(IN_COPY) _R_CHECK_FORCE_SUGGESTS_=false $(CHECK) --ignore-vignettes $(TARBALL)
	$(report_check)

# Needs micromamba, which brings a current R, every suggested package, and the
# servers. The build runs the vignettes, so the check need not. No test may skip.
check-all: $(ENV)/environment.yml
	$(IN_ENV) $(NEED) Imports LinkingTo Suggests
	$(copy_sources)
	$(IN_COPY) $(IN_ENV) R CMD build rosebud
	$(IN_COPY) $(IN_ENV) $(CURDIR)/tools/with-servers.sh \
	  $(CHECK) --no-vignettes $(TARBALL)
	$(report_check)
	@! sed -n '/Skipped tests/,$$p' $(CHECKED)/tests/testthat.Rout | grep .

# The tests, with the arithmetic of Windows and of Arm. `fused` is for x86-64.
arithmetic: arithmetic/portable arithmetic/fused

arithmetic/%: TEST_FLAGS = reporter = "check", load_package = "installed"
arithmetic/portable: FLAGS = -DROSEBUD_PORTABLE
arithmetic/fused: FLAGS = -DROSEBUD_PORTABLE -mfma $(FUSING)
arithmetic/%:
	$(copy_sources)
	mkdir $(BUILD)/$@/lib
	printf '%s\n' '-include $(R_MAKEVARS_USER)' 'CXX17FLAGS += $(FLAGS)' \
	  >$(BUILD)/$@/Makevars
	$(IN_COPY) R_MAKEVARS_USER=$$PWD/Makevars $(CURDIR)/tools/quietly.sh \
	  install.log R CMD INSTALL --no-docs --library=lib rosebud
	$(IN_COPY) R_LIBS=$$PWD/lib Rscript -e \
	  'testthat::test_local("rosebud", filter = "$(TESTS)", $(TEST_FLAGS))'

$(ENV)/environment.yml: tools/environment.yml
	cmp -s $< $@ || micromamba create --yes --quiet -p $(ENV) -f $<
	cp $< $@

# Generated files -------------------------------------------------------------

document:
	$(NEED) Imports LinkingTo roxygen2 pkgbuild
	Rscript tools/document.R .

# Fails if `make document` would change anything.
fresh:
	$(NEED) Imports LinkingTo roxygen2 pkgbuild
	$(copy_sources)
	cd $(BUILD)/$@/rosebud && rm man/*.Rd */RcppExports.*
	MAKEFLAGS=-j$(JOBS) Rscript tools/document.R $(BUILD)/$@/rosebud
	for made in man NAMESPACE R/RcppExports.R src/RcppExports.cpp src/Makevars; \
	  do diff -r $$made $(BUILD)/$@/rosebud/$$made || exit 1; done

# Static checks ---------------------------------------------------------------

# lintr looks names up in the installed package.
lint: install
	$(NEED) lintr
	Rscript tools/lint.R
	clang-format --dry-run --Werror $(OUR_TEXT)

layers:
	Rscript tools/check-layers.R

tidy: $(OUR_CPP:%=tidy/%) tidy/tools/trace/parallel.cpp

# The core is compiled without R's headers, which keeps it free of them.
tidy/%: FLAGS = -std=c++17 $(WARNINGS) -Isrc/core $(EIGEN) \
  $(if $(findstring core/,$*),,$(RCPP))
tidy/%:
	@echo tidy $*
	@clang-tidy --quiet $* -- $(FLAGS) -fno-caret-diagnostics

# clang can drop a kernel's AVX2 instructions without a word.
vectors: $(patsubst %,vectors/%,$(shell grep -l 'dispatch[^.]' $(CORE)))

vectors/%:
	clang++ -std=c++17 -O2 -Isrc/core $(EIGEN) -S $* -o - \
	  | awk -f tools/check-vectors.awk

# The core alone, under the sanitizers and on other platforms -------------------

sanitize: $(BUILD)/address/stress $(BUILD)/thread/stress
	$(BUILD)/address/stress $(SANITIZE_ROUNDS)
	$(BUILD)/thread/stress $(SANITIZE_ROUNDS)

# Needs Debian's g++-mingw-w64-x86-64-posix, wine, g++-aarch64-linux-gnu and
# qemu-user-static.
platforms: platform/windows platform/arm

platform/%: $(BUILD)/%/stress $(BUILD)/address/results.csv
	$(call RUN_$*,$<) $(PLATFORM_ROUNDS) 1
	$(call RUN_$*,$<) results >$(BUILD)/$*/results.csv
	Rscript tools/compare-results.R $(BUILD)/address/results.csv \
	  $(BUILD)/$*/results.csv

$(BUILD)/address/results.csv: $(BUILD)/address/stress
	$< results >$@

CXX_address = $(CXX) -Og -g1 -fsanitize=address,undefined,float-cast-overflow \
  -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS
CXX_thread = $(CXX) -O1 -g1 -fsanitize=thread -DROSEBUD_PORTABLE
CXX_windows = x86_64-w64-mingw32-g++-posix -O1 -static
CXX_arm = aarch64-linux-gnu-g++ $(FUSING) -static
RUN_arm = qemu-aarch64-static $(1)
# Wine would offer to download Mono and Gecko. Its prefix links to the root of the
# disk, so it lies outside the tree that lintr walks.
RUN_windows = WINEPREFIX=$(HOME)/.wine-rosebud WINEDEBUG=-all \
  WINEDLLOVERRIDES=mscoree,mshtml= wine $(1)

# $(1) names a build. MinGW would add .exe to a name with no dot.
define stress_build
$(BUILD)/$(1)/%.o: %.cpp
	@mkdir -p $$(@D)
	@$$(CXX_$(1)) -std=c++17 -pthread -MMD -MP -Isrc/core $$(EIGEN) -c $$< -o $$@
$(BUILD)/$(1)/stress: $(STRESS:%.cpp=$(BUILD)/$(1)/%.o)
	@$$(CXX_$(1)) -pthread $$^ -o $$@.new && mv $$@.new $$@
-include $(STRESS:%.cpp=$(BUILD)/$(1)/%.d)
endef
$(foreach name,address thread windows arm,$(eval $(call stress_build,$(name))))

clean:
	rm -rf $(BUILD)
	find src -name '*.o' -delete -o -name '*.so' -delete
