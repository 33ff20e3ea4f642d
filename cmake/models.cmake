# Embeds models/NAME.safetensors as rn_NAME_model. The header is read here, so librensha needs no JSON parser.

function(embed_model name)
  set(file ${PROJECT_SOURCE_DIR}/models/${name}.safetensors)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} length LIMIT 3 HEX)
  string(REGEX REPLACE "(..)(..)(..)" "0x\\3\\2\\1" length ${length})
  math(EXPR length ${length})
  file(READ ${file} header OFFSET 8 LIMIT ${length})

  set(constant_linear RN_LINEAR)
  set(constant_relu RN_RELU)
  set(constant_leaky RN_LEAKY_RELU)
  set(constant_prelu RN_PRELU)
  string(JSON count GET "${header}" __metadata__ layers)
  math(EXPR last "${count} - 1")
  foreach(i RANGE ${last})
    string(JSON outputs GET "${header}" layers.${i}.weight shape 0)
    string(JSON inputs GET "${header}" layers.${i}.weight shape 1)
    string(JSON activation GET "${header}" __metadata__ layers.${i}.activation)
    string(JSON residual GET "${header}" __metadata__ layers.${i}.residual)
    string(APPEND layers "{${inputs}, ${outputs}, ${constant_${activation}}, ${residual}},\n")
    string(APPEND values "{")
    foreach(part weight bias slope)
      string(JSON offset ERROR_VARIABLE absent GET "${header}" layers.${i}.${part} data_offsets 0)
      if(NOT absent)
        string(APPEND values ".${part} = (const uint16_t *)bytes + (8 + ${length} + ${offset}) / 2, ")
      endif()
    endforeach()
    string(APPEND values "},\n")
  endforeach()

  file(CONFIGURE OUTPUT models/${name}.c @ONLY CONTENT [[
#include "net/model.h"
alignas(16) static const unsigned char bytes[] = {
#embed "@file@"
};
const rn_model rn_@name@_model = {{@count@, {@layers@}}, {@values@}};
]])
  target_sources(drivers PRIVATE ${PROJECT_BINARY_DIR}/models/${name}.c)
endfunction()

embed_model(standard)
embed_model(standard_other)
embed_model(best)
