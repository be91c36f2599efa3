drawAnswer();
drawTraces();
drawAngles();
drawGroups();
drawRates();
drawDevice();
drawReading();
