rankle_share("${PROJECT_SOURCE_DIR}/scripts/export_onnxruntime_schemas.py" share/rankle/scripts)
