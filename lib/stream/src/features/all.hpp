// Includes features/NAME.hpp for each line of feature_list.h, by including itself once for each.
// clang-format off

#if !BOOST_PP_IS_ITERATING
#ifndef TAILWATCH_FEATURE_FILES
#include <boost/preprocessor/iteration/iterate.hpp>
#include <boost/preprocessor/seq/elem.hpp>
#include <boost/preprocessor/seq/size.hpp>
#include <boost/preprocessor/stringize.hpp>

#include "tailwatch/feature_list.h"

#define TAILWATCH_FEATURE_FILE(name, ...) (features/name.hpp)
#define TAILWATCH_FEATURE_FILES TAILWATCH_FEATURES(TAILWATCH_FEATURE_FILE)
#define BOOST_PP_ITERATION_PARAMS_1 (3, (0, BOOST_PP_SEQ_SIZE(TAILWATCH_FEATURE_FILES) - 1, "features/all.hpp"))
#include BOOST_PP_ITERATE()
#endif
#else
#include BOOST_PP_STRINGIZE(BOOST_PP_SEQ_ELEM(BOOST_PP_ITERATION(), TAILWATCH_FEATURE_FILES))
#endif
