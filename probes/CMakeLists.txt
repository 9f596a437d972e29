rankle_glob(parts *.cmake)
foreach(part ${parts})
  include("${part}")
endforeach()
