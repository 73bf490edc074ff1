export default {
  specs: { fails: ['the model is told how we release'] },
};
