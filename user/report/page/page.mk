$(BUILD)/user/report/page/page.o: $(addprefix user/report/page/page.,html css js)
